"""The exceptions. A wrong argument is a TypeError or a ValueError, as elsewhere in Python."""

import re
from dataclasses import dataclass


class Error(Exception):
    """Something failed, and not because of an argument: a device is absent, or a kernel trapped."""

    __module__ = "crosswarp"


class CompileError(Error):
    """A kernel's source or a pipeline is wrong. The message quotes the lines at fault."""

    __module__ = "crosswarp"

    def _place(self) -> re.Match[str] | None:
        text = str(self)
        return re.search(r"^(.+?):(\d+):(?:\d+:)? (?:fatal )?error: ", text, re.M) or re.match(
            r"(.+?):(\d+): ", text
        )

    @property
    def file(self) -> str | None:
        """The file of the first error, if it has a place."""
        place = self._place()
        return place[1] if place else None

    @property
    def line(self) -> int | None:
        """Its line, from 1."""
        place = self._place()
        return int(place[2]) if place else None


@dataclass(frozen=True)
class Finding:
    """One fault that the checker found, at the access that is to blame."""

    kind: str
    """As in a suppression: "race", "out-of-bounds"."""
    kernel: str
    message: str
    file: str
    """Empty if the source is not known."""
    line: int
    source: str
    """The text of that line."""
    report: str
    """The whole report, with the other accesses and the fix."""


class CheckError(Error):
    """The checker found faults in a launch. The message holds their reports."""

    __module__ = "crosswarp"
    findings: tuple[Finding, ...] = ()


def check_error(*faults: tuple[str, str, str, str, int, str, str]) -> CheckError:
    """The extension calls this."""
    findings = tuple(Finding(*fault) for fault in faults)
    error = CheckError("\n".join(finding.report for finding in findings).rstrip())
    error.findings = findings
    return error
