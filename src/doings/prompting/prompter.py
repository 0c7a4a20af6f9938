"""The follower and the policy as one tracker, for live use."""

from collections.abc import Sequence

from doings.core.operations import Operations
from doings.core.spans import Change
from doings.core.tracker import Data, Tracker
from doings.home.home import Home
from doings.prompting.attempt import Attempt, NewAttempt
from doings.prompting.follower import TaskFollower
from doings.prompting.policy import Prompt, PromptPolicy
from doings.prompting.schedule import Visits
from doings.prompting.task import Task


class Prompter(Tracker):
    """To change the tasks or the reminders, build a new one and carry on from the old one's snapshot."""

    STATE = ("follower", "policy")

    def __init__(self, home: Home, tasks: Sequence[Task] = (), new_attempt: NewAttempt = Attempt) -> None:
        self.follower = TaskFollower(home, tasks, new_attempt=new_attempt)
        self.policy = PromptPolicy(home)

    def carry_on(self, snapshot: Data) -> None:
        self.follower.restore(snapshot["follower"])
        self.policy.carry_on(snapshot["policy"])

    def update(
        self, operations: Operations, activity: Sequence[Change] = (), state: Sequence[Change] = (), visits: Visits = ()
    ) -> list[Prompt]:
        return self.policy.update(operations, self.follower.update(operations, activity), state, visits)
