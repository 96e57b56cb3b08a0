//! Importing trycmd's TOML cases.

use crate::support::Project;

crate::trials![a_case_with_crlf_is_imported];

fn a_case_with_crlf_is_imported() {
    let project = Project::with_act();
    let case = "args = \"say 'a b' say 'c\\\\d'\"\r\nstdout = '''\r\na [..]\r\nc/d\r\n'''\r\n";
    project.write("tests/cmd/a.toml", case).run("import tests/cmd --problem act").exits(0);
    project.run("run --format json").verdicts(&["pass"]);
}
