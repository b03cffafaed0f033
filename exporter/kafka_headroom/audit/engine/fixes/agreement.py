"""One topic's fixes, made to agree: in any order, none undoes another or raises an error.

The graver finding keeps its fix. Another's may raise only findings that are less grave than its own, so applying fix
after fix comes to an end.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from kafka_headroom.audit.engine.check import Needs
from kafka_headroom.audit.engine.fixes.trial import Fix, Trial
from kafka_headroom.audit.engine.runner import Verdict
from kafka_headroom.audit.engine.subjects.values import TIERED
from kafka_headroom.model.audit.finding import Level

Rank = Callable[[Verdict], tuple[int, int]]  # the gravest is the lowest

_MOST_ADDED = 4  # other checks' fixes that one fix may take in
_MOST_STATES = 64  # every subset of six fixes; further ones are tried on those, and on top of all


class Agreement:
    def __init__(self, trial: Trial, rank: Rank) -> None:
        self._trial, self._rank = trial, rank
        self._offered: list[Verdict] = []
        self._states: list[Fix] = [{}]  # what the topic may be like when the next fix is applied

    def settle(self, verdict: Verdict) -> Verdict:
        """With its own fix if that is safe, else a longer one, another finding's, or none. Call it gravest first."""
        fix = verdict.problem.fix
        avoided: list[str] = []
        if verdict.check.on_drift:  # it is applied to the cluster, and only repeats the file
            rival = self._rival(fix)
            return _with(verdict, {}, f"Fix {rival.check.name} first.") if rival else verdict
        while not (rival := self._rival(fix)) and (obstacle := self._obstacle(verdict, fix)):
            if len(avoided) == _MOST_ADDED or not self._can_add(verdict, obstacle):
                break
            fix = {**fix, **obstacle.problem.fix}
            avoided.append(obstacle.check.name)
        else:
            if not rival:
                also = f"The fix also avoids {' and '.join(dict.fromkeys(avoided))}." if avoided else ""
                return self._offer(_with(verdict, fix, also))
        if self._trial.remains(verdict, {}):
            for other in self._offered:
                if not any(self._trial.remains(verdict, {**state, **other.problem.fix}) for state in self._states):
                    shared = _with(verdict, other.problem.fix, f"The fix for {other.check.name} ends this too.")
                    self._offered.append(shared)
                    return shared
        if rival:
            return _with(verdict, {}, f"Fix {rival.check.name} first.")
        assert obstacle
        name = avoided[0] if avoided else obstacle.check.name
        return _with(verdict, {}, f"No settings are offered, since the usual fix could raise {name}.")

    def _offer(self, verdict: Verdict) -> Verdict:
        self._offered.append(verdict)
        fix = verdict.problem.fix
        if 2 * len(self._states) <= _MOST_STATES:
            self._states += [{**state, **fix} for state in self._states]
        else:
            self._states[-1] = {**self._states[-1], **fix}
        return verdict

    def _rival(self, fix: Fix) -> Verdict | None:
        """A finding whose fix gives one of these settings another value."""
        return next((each for each in self._offered if _differ(each.problem.fix, fix)), None)

    def _obstacle(self, verdict: Verdict, fix: Fix) -> Verdict | None:
        trial, fixed = self._trial, {(each.check, each.subject) for each in self._offered}
        for state in self._states:
            both = {**state, **fix}
            for raised in trial.raised(state, both):
                graver = raised.level is Level.ERROR or self._rank(raised) < self._rank(verdict)
                if graver or (raised.check, raised.subject) in fixed:
                    return raised
            # The same in the other order.
            if errors := [each for each in trial.raised(fix, both) if each.level is Level.ERROR]:
                return errors[0]
            if trial.remains(verdict, both):
                return verdict
        return None

    def _can_add(self, verdict: Verdict, obstacle: Verdict) -> bool:
        # A change check's fix only goes back, and turning tiering off deletes what is in remote storage.
        fix = obstacle.problem.fix
        drops_tier = TIERED in fix and self._trial.topic.live is not None
        return bool(fix) and obstacle is not verdict and obstacle.check.needs is not Needs.CHANGE and not drops_tier


def agreed(trial: Trial, verdicts: Sequence[Verdict], rank: Rank) -> list[Verdict]:
    """In the order given."""
    agreement, settled = Agreement(trial, rank), list(verdicts)
    for at in sorted(range(len(verdicts)), key=lambda at: rank(verdicts[at])):
        settled[at] = agreement.settle(verdicts[at])
    return settled


def _differ(one: Fix, other: Fix) -> bool:
    return any(one.get(key, value) != value for key, value in other.items())


def _with(verdict: Verdict, fix: Fix, sentence: str) -> Verdict:
    return verdict._replace(problem=replace(verdict.problem, fix=fix), message=f"{verdict.message} {sentence}".strip())
