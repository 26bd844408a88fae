"""Finds a pull request's task and keeps it in step. All of it runs inside the caller's transaction."""

from hardwon.accounts.actor import Actor
from hardwon.accounts.models import Token
from hardwon.core.clock import now
from hardwon.core.kinds import MaterialKind, Speaker, TaskOutcome
from hardwon.entries.models import Entry
from hardwon.forges.actions.remarks import apply_comment
from hardwon.forges.events import Comment, Pull, Stage
from hardwon.forges.models import PullRequest
from hardwon.work.actions.tasks import branch_key, open_checked
from hardwon.work.models import Material, Task


async def task_for(actor: Actor, known: PullRequest, pull: Pull, *, may_join: bool, is_news: bool) -> tuple[Task, bool]:
    """The task, and whether this has reopened it."""
    task = await Task.get(id=known.task_id) if known.task_id else None
    branch = pull.code.branch if pull.code and may_join else None
    if branch and (task is None or (task.branch is None and await _holds_only_material(task))):
        task = await _join(known, pull, branch, task) or task
    task = task or await open_checked(actor, known.project_id, await _free_key(known, pull), {"title": pull.name})
    known.task_id = task.id

    # A task that someone ended by hand stays ended, unless they only stopped it and the work has gone on.
    has_moved_on = known.ended_as not in (None, known.outcome)
    has_woken = task.outcome is TaskOutcome.STOPPED and known.ended_as is None and is_news
    reopens = task.outcome is not None and (has_moved_on or has_woken)
    if reopens:
        task = await open_checked(actor, task.project_id, task.key, {})
    if has_moved_on:
        known.ended_as = None
    task.branch, task.active_at = task.branch or branch, now()
    await task.save()
    return task, reopens


async def describe(actor: Actor, known: PullRequest, task: Task, pull: Pull, author: Speaker) -> None:
    """A pass takes a task's title and brief for a person's words, so anyone else's become material instead."""
    is_ours = task.key == known.task_key
    by_person = author is Speaker.PERSON
    if is_ours:
        brief = pull.description if pull.before_bot is None else pull.before_bot
        task.title = (pull.title or pull.name) if by_person else f"Pull request {pull.name}"
        task.text = brief if by_person else ""
        await task.save()
    is_brief = is_ours and by_person and pull.before_bot is None
    description = Comment(
        key="description",
        kind=MaterialKind.COMMENT,
        text="" if is_brief else f"{pull.title}\n\n{pull.description}".strip(),
        author=pull.author,
        stage=Stage.WRITTEN,
        at=now(),
    )
    speaker = Speaker.AGENT if by_person and pull.before_bot is not None else author
    await apply_comment(actor, known, task, description, speaker, 0)


async def _join(known: PullRequest, pull: Pull, branch: str, stand_in: Task | None) -> Task | None:
    """The branch's open task, unless it is another pull request's."""
    for task in await Task.filter(project_id=known.project_id, branch=branch, outcome=None).order_by("-seq"):
        if await PullRequest.exists(task_id=task.id):
            continue
        if stand_in:
            # It was opened for a comment that came first, and didn't name the branch.
            await Material.filter(task_id=stand_in.id).update(task_id=task.id)
            await stand_in.delete()
        if task.key == branch_key(branch):
            # Later work on a branch of the same name must get a task of its own.
            task.key = await _free_key(known, pull)
            await task.save()
        return task
    return None


async def _holds_only_material(task: Task) -> bool:
    is_used = await Token.exists(task_id=task.id) or await Entry.exists(scope_id=task.id)
    return task.outcome is None and task.round == 1 and not is_used


async def _free_key(known: PullRequest, pull: Pull) -> str:
    """A repository that is made again under its old name counts from 1 again."""
    is_taken = await Task.exists(project_id=known.project_id, key=pull.name)
    known.task_key = f"{pull.name} ({known.key})" if is_taken else pull.name
    return known.task_key
