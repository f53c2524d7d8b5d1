"""The contract. Its field names and defaults are frozen with the digest profile."""

from collections.abc import Iterable
from typing import Literal

from attrs import asdict

from geness.model import scope
from geness.model.spec.fields import Command, Count, ExitCode, Name, PathPattern, Port, Prose, Seconds, Verbatim
from geness.model.values import frozen
from geness.model.wording import listed, phrase

# Of the ids of criteria that come from enforced lessons.
GUARD_PREFIX = "lesson:"
DEFAULT_PREFIX = "default:"


@frozen
class Expect:
    exit_code: ExitCode = 0
    output_contains: tuple[Verbatim, ...] = ()
    output_lacks: tuple[Verbatim, ...] = ()


@frozen
class Needs:
    """What a confined check may do beyond the agent's own sandbox."""

    ports: tuple[Port, ...] = ()
    write: tuple[PathPattern, ...] = ()
    network: bool = False


@frozen
class Mechanical:
    command: Command
    timeout_seconds: Seconds = 600
    expect: Expect = Expect()
    junit: PathPattern = ""
    regression: bool = False
    preflight: bool = True
    unconfined: bool = False
    needs: Needs = Needs()
    # Tests that fail without the work too: `folder`, `file` or `file::test`.
    known_failures: tuple[PathPattern, ...] = ()


@frozen
class Example:
    run: Command
    # The whole standard output, trimmed.
    prints: Verbatim


@frozen
class WithExamples(Mechanical):
    """A criterion's command and its examples, which run as one check."""

    examples: tuple[Example, ...] = ()
    # Without one, `command` only lists the examples, for evidence and documents.
    has_command: bool = True


@frozen
class Observed:
    procedure: Name


@frozen
class Criterion:
    id: Name
    outcome: Prose = ""
    required: bool = True
    source_refs: tuple[Name, ...] = ()
    mechanical: Mechanical | None = None
    acting: Observed | None = None
    manual: Observed | None = None
    artifacts: tuple[PathPattern, ...] = ()
    # With any, the criterion applies only to work that changes one of them.
    paths: tuple[PathPattern, ...] = ()
    examples: tuple[Example, ...] = ()
    # False for a check that is about this change alone, and so is no guarantee for later tasks.
    lasting: bool = True

    @property
    def check(self) -> Mechanical | None:
        """All that Geness itself runs for this criterion."""
        if not self.examples:
            return self.mechanical
        own = self.mechanical or Mechanical("\n".join(example.run for example in self.examples))
        return WithExamples(**asdict(own, recurse=False), examples=self.examples, has_command=bool(self.mechanical))

    @property
    def is_guard(self) -> bool:
        return self.id.startswith(GUARD_PREFIX)

    def applies_to(self, changed: Iterable[str]) -> bool:
        return not self.paths or any(scope.matches(self.paths, path) for path in changed)

    @property
    def why_not_needed(self) -> str:
        return phrase("It applies only to changes in {name_list}, and there are none.", name_list=listed(self.paths))

    @property
    def procedures(self) -> tuple[str, ...]:
        return tuple(method.procedure for method in (self.acting, self.manual) if method)


@frozen
class Decision:
    id: Name
    statement: Prose = ""
    source_refs: tuple[Name, ...] = ()


@frozen
class Context:
    relevant_paths: tuple[PathPattern, ...] = ()
    verified_facts: tuple[Prose, ...] = ()


@frozen
class Retry:
    max_successors: Count = 5


@frozen
class Execution:
    allowed_scope: tuple[PathPattern, ...] = ()
    forbidden_scope: tuple[PathPattern, ...] = ()
    generated: tuple[PathPattern, ...] = ()
    test_changes: tuple[PathPattern, ...] = ()
    test_policy: Prose = ""
    plan_approval: Literal["user", "policy"] = "user"
    retry: Retry = Retry()

    def covers(self, path: str) -> bool:
        return scope.in_scope(self.allowed_scope, self.forbidden_scope, path)


@frozen
class Contract:
    goal: Prose = ""
    non_goals: tuple[Prose, ...] = ()
    constraints: tuple[Prose, ...] = ()
    profile: Literal["auto", "cross-model", "claude-only", "codex-only"] = "auto"
    decisions: tuple[Decision, ...] = ()
    context: Context = Context()
    acceptance_criteria: tuple[Criterion, ...] = ()
    execution: Execution = Execution()
    # The guarantees that end with this task, each as `<task id>/<criterion id>`.
    supersedes: tuple[Name, ...] = ()

    @property
    def required_criteria(self) -> tuple[Criterion, ...]:
        return tuple(criterion for criterion in self.acceptance_criteria if criterion.required)

    @property
    def artifacts(self) -> tuple[str, ...]:
        return tuple(path for criterion in self.acceptance_criteria for path in criterion.artifacts)

    @property
    def outputs(self) -> tuple[str, ...]:
        """What checks are expected to write."""
        checks = (criterion.mechanical for criterion in self.acceptance_criteria)
        reports = (check.junit for check in checks if check and check.junit)
        return (*self.execution.generated, *reports, *self.artifacts)
