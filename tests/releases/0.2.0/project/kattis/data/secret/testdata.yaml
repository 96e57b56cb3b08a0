on_reject: continue
grader_flags: accept_if_any_accepted
