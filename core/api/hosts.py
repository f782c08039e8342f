"""The other machines that jobs can run on."""

from core.api.operations import reads
from core.api.story_views import Hosts, HostView
from core.model.context import Context
from core.ports.remotes import Remote
from storage.transaction import Transaction


@reads
def listed(ctx: Context, tx: Transaction) -> Hosts:
    """List the hosts of agents.toml, as their running jobs find them. None is contacted."""
    return Hosts(hosts=[_view(tx, remote) for remote in ctx.remotes.values()])


def _view(tx: Transaction, remote: Remote) -> HostView:
    jobs = tx.jobs.running_at(remote.name)
    causes = (job.away_cause or "it does not answer" for job in jobs if job.away_since)
    return HostView.of(remote, running=len(jobs), out_of_reach=next(causes, None))
