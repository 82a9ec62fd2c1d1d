"""The entry to this feature: a project's savings, from its files and its sessions."""

from msgspec.structs import replace

from inspector.clients.base import Client
from inspector.features.fixes.project import Project
from inspector.features.savings.evidence import Evidence, KnownUses
from inspector.features.savings.finder import SavingsFinder
from inspector.features.savings.saving import Savings
from inspector.features.usage.period import Period
from inspector.features.usage.reader import SpendingReader
from inspector.model.environment import Environment, Options
from inspector.model.timeline import Progress, no_progress
from inspector.tokens.counter import TokenCounter


class Adviser:
    """Finds one project's savings. Asked again, it reads only the transcripts that changed."""

    def __init__(self, client: Client, env: Environment, folder: str) -> None:
        self._env, self._folder = env, folder
        self._reader = SpendingReader([client], env, folder)
        self._known: KnownUses = {}

    def savings(
        self,
        options: Options,
        evidence_period: Period,
        cost_period: Period,
        counter: TokenCounter,
        progress: Progress = no_progress,
    ) -> Savings:
        project = Project(self._folder, self._env, options)
        spending = self._reader.read(evidence_period, progress, losses=False)
        evidence = Evidence(project.client, spending, self._known, progress)
        found = SavingsFinder(project, evidence, cost_period, counter, progress).find()
        return replace(found, problems=spending.problems)
