"""Calls a DMOJ checker's `check`, and reports as a testlib checker would."""

import contextlib
import io
import json
import runpy
import sys
import traceback
import types


class CheckerResult:
    def __init__(self, passed, points, feedback=None, extended_feedback=None):
        self.passed, self.points = passed, points
        self.feedback, self.extended_feedback = feedback, extended_feedback


class Unavailable:
    """A value that only DMOJ has. Many checkers take it and never look at it."""

    def __init__(self, name):
        self.name = name

    def refuse(self, *_):
        raise LookupError(f"it uses `{self.name}`, which only DMOJ can give")

    __getattr__ = __eq__ = __lt__ = __gt__ = __le__ = __ge__ = __hash__ = refuse
    __bool__ = __len__ = __iter__ = __contains__ = __str__ = refuse


def standard(process_output, judge_output, **_):
    def words(text):
        return [line.split() for line in as_bytes(text).splitlines() if line.strip()]

    return words(process_output) == words(judge_output)


def as_bytes(text):
    return text.encode() if isinstance(text, str) else text


def as_text(text, errors="strict"):
    return text.decode("utf-8", errors) if isinstance(text, bytes) else text


def provide(name, **members):
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(members)
    parent, _, own = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], own, module)


def check(input_file, output_file, answer_file, checker, arguments):
    for name in ["dmoj", "dmoj.utils", "dmoj.checkers"]:
        provide(name)
    provide("dmoj.result", CheckerResult=CheckerResult, Result=Unavailable)
    provide("dmoj.error", InternalError=RuntimeError)
    provide("dmoj.utils.unicode", utf8bytes=as_bytes, utf8text=as_text)
    provide("dmoj.checkers.standard", check=standard)
    given, output, answer = (open(name, "rb").read() for name in [input_file, output_file, answer_file])
    unknown = ["submission_source", "submission_language", "execution_time", "case", "result"]
    unknown += ["case_position", "batch"]
    arguments = {**{name: Unavailable(name) for name in unknown}, **json.loads(arguments)}
    function, worth = runpy.run_path(checker)["check"], arguments["point_value"]
    try:
        result = function(output, answer, judge_input=given, **arguments)
    except UnicodeDecodeError:
        return 1, "wrong answer: the output is not UTF-8"
    if not isinstance(result, CheckerResult):
        if not isinstance(result, bool):
            raise TypeError(f"`check` gave {result!r}, which is neither a bool nor a CheckerResult")
        result = CheckerResult(result, worth if result else 0)
    said = " ".join(str(result.feedback or "").split())
    if result.passed:
        return 7, f"points {result.points} {said}"
    if result.points and worth:
        return 1, f"partially correct ({100 * result.points / worth}) {said}"
    return 1, f"wrong answer {said}" if said else ""


try:
    # What the checker prints for itself must not be taken for its verdict.
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        code, message = check(*sys.argv[1:])
except BaseException:
    code, message = 3, traceback.format_exc()
sys.stderr.buffer.write(message.encode())
sys.exit(code)
