"""Reason codes. They are public: add new ones, never respell one."""

from enum import StrEnum, auto


class Code(StrEnum):
    # Bad input or usage
    INVALID_INPUT = auto()
    LIMIT_EXCEEDED = auto()
    NOT_A_PROJECT = auto()
    NO_TASK = auto()

    # The environment
    HOME_READ_ONLY = auto()
    STATE_CORRUPT = auto()
    FORMAT_TOO_NEW = auto()
    GIT_FAILED = auto()
    IO_FAILED = auto()
    EXTRA_MISSING = auto()
    INTERRUPTED = auto()
    INTERNAL_ERROR = auto()

    # Gates
    WRONG_STATE = auto()
    TASK_ACTIVE = auto()
    LEASE_HELD = auto()
    LEASE_MISSING = auto()
    STALE_REVISION = auto()
    DOCUMENT_MISSING = auto()
    DOCUMENTS_STASHED = auto()
    TASK_ELSEWHERE = auto()
    RECORD_LOST = auto()
    ENTRY_OPEN = auto()
    TOPIC_UNCOVERED = auto()
    AUDIT_MISSING = auto()
    RESTATEMENT_MISSING = auto()
    CONTRACT_INCOMPLETE = auto()
    DECISION_WITHOUT_USER = auto()
    DECISION_UNTRACED = auto()
    CHECK_CANNOT_FAIL = auto()
    CONTRACT_CHANGED = auto()
    PLAN_INVALID = auto()
    PLAN_CHANGED = auto()
    GIT_BUSY = auto()
    APPROVAL_REQUIRED = auto()
    USER_REQUIRED = auto()
    REQUEST_STALE = auto()
    OUT_OF_SCOPE = auto()
    TESTS_CHANGED = auto()
    NEVER_FAILED = auto()
    SHORTCUT = auto()
    GUARANTEE_BROKEN = auto()
    STEP_OPEN = auto()
    STEP_UNTOUCHED = auto()
    CRITERION_FAILED = auto()
    CRITERION_INDETERMINATE = auto()
    EVIDENCE_MISSING = auto()
    EVIDENCE_STALE = auto()
    BLOCKED = auto()
    CONFINEMENT_UNAVAILABLE = auto()
    HOST_UNAVAILABLE = auto()
    GUARD_OFF = auto()
    MEMORY_UNAVAILABLE = auto()
    LESSON_UNGUARDED = auto()
    TASK_DAMAGED = auto()
    UNCOMMITTED_CHANGES = auto()

    # Notices only
    UNCHANGED = auto()
    BRANCH_CHANGED = auto()
    PASSES_BEFORE_WORK = auto()
    CHECK_CANNOT_RUN = auto()
    CHECK_WRITES_FILES = auto()
    TESTS_UNPARSED = auto()
    POSSIBLE_SHORTCUT = auto()
    UNTESTED_CHANGE = auto()
    FLAKY = auto()
    HOST_UNTESTED = auto()
    NOT_IMPORTED = auto()
    MEMORY_RECOVERED = auto()
    MEMORY_INCOMPLETE = auto()
    LESSON_OPEN = auto()
    REPORT_IN_TREE = auto()
    TO_VOUCH_FOR = auto()
    NOT_PROVEN = auto()
    NOT_AUDITED = auto()
    REPAIRED = auto()
    FAILS_BEFORE_WORK = auto()
    FAILURE_TOLERATED = auto()
    TESTS_UNKNOWN = auto()
    CRITERION_NOT_NEEDED = auto()
    GUARANTEE_ENDED = auto()


_INPUT_ERRORS = {Code.INVALID_INPUT, Code.LIMIT_EXCEEDED, Code.NOT_A_PROJECT, Code.NO_TASK}
_ENVIRONMENT_ERRORS = {
    Code.HOME_READ_ONLY,
    Code.STATE_CORRUPT,
    Code.FORMAT_TOO_NEW,
    Code.GIT_FAILED,
    Code.IO_FAILED,
    Code.EXTRA_MISSING,
    Code.INTERRUPTED,
    Code.INTERNAL_ERROR,
}


def exit_status(code: Code) -> int:
    if code in _ENVIRONMENT_ERRORS:
        return 3
    return 2 if code in _INPUT_ERRORS else 1
