"""Folds an event into what is known of its pull request, so that the order of arrival doesn't matter."""

from datetime import timedelta
from typing import Any

from hardwon.accounts.actor import Actor
from hardwon.core.clock import now
from hardwon.core.kinds import Speaker, TaskOutcome
from hardwon.core.transactions import transaction
from hardwon.forges.actions.remarks import apply_comment
from hardwon.forges.actions.tasks import describe, task_for
from hardwon.forges.events import Account, Event, Pull, place_in_time
from hardwon.forges.models import ForgeDelivery, ForgeHook, PullRequest
from hardwon.forges.speakers import proven_writers, speaker_of
from hardwon.settings import settings


async def apply_event(actor: Actor, delivery: ForgeDelivery) -> tuple[str | None, str]:
    """The task's id, and what was done in words. It runs in the caller's transaction."""
    event = Event.model_validate(delivery.event)
    hook = await ForgeHook.get(project_id=delivery.project_id)
    if event.writer_id is not None:
        hook.writers = proven_writers(hook) | {str(event.writer_id): now().timestamp()}
        await hook.save()
    identity: dict[str, Any] = {"project_id": delivery.project_id, "key": event.pull.key}
    known = await PullRequest.get_or_none(**identity) or PullRequest(
        organisation_id=actor.organisation_id, seq=transaction().next_seq(), **identity
    )
    is_news = _fold(known, event, delivery.seq)
    speaker = speaker_of(event.comment.author, hook, private=event.pull.private) if event.comment else None
    # Bots lock and announce old pull requests by the hundred, and each task that ends costs a pass.
    if known.task_id is None and known.outcome and not (event.turns or speaker is Speaker.PERSON):
        await known.save()
        return None, "It was closed before Hardwon heard of it."

    pull, had_task = Pull.model_validate(known.details), known.task_id is not None
    author = speaker_of(pull.author, hook, private=pull.private)
    # In a public repository anyone can open a pull request from the team's own branch. And the branch of one that
    # was closed long ago may have given its name to other work since.
    may_join = (author is not Speaker.OUTSIDER or pull.private) and (known.outcome is None or event.turns)
    task, reopened = await task_for(actor, known, pull, may_join=may_join, is_news=is_news)
    await describe(actor, known, task, pull, author)
    done = ["Reopened the task."] if reopened else [] if had_task else ["Took it up as a task."]
    if event.comment and speaker:
        done.append(await apply_comment(actor, known, task, event.comment, speaker, delivery.seq))
    if known.outcome in (None, known.ended_as):
        known.due_at = None
    elif known.due_at is None:
        # A closing comment is a delivery of its own, and may come after the closing.
        known.due_at, known.closed_by = now() + timedelta(seconds=settings().pull_settle_seconds), delivery.id
        done.append("Merged." if known.outcome is TaskOutcome.MERGED else "Closed without merging.")
    await known.save()
    unchanged = "Brought the task up to date." if is_news else "A later event had already arrived."
    return task.id, " ".join(done) or unchanged


def _fold(known: PullRequest, event: Event, arrival: int) -> bool:
    """Whether the event is the latest yet."""
    told = event.pull
    place = place_in_time(told.updated_at, 2 if event.turns else 0 if event.comment else 1, arrival)
    is_news = place > known.details_place
    before = Pull.model_validate(known.details) if known.details else told
    newer, older = (told, before) if is_news else (before, told)
    author = Account(**older.author.model_dump() | newer.author.model_dump(exclude_none=True))
    before_bot = newer.before_bot if older.before_bot is None else older.before_bot
    whole = newer.model_copy(update={"author": author, "code": newer.code or older.code, "before_bot": before_bot})
    known.details, known.details_place = whole.model_dump(mode="json"), max(place, known.details_place)

    # A merge is final. A comment never reopens: it is often written in the same moment as the closing.
    overrules = place > known.outcome_place and (told.outcome is not None or event.comment is None)
    if known.outcome is not TaskOutcome.MERGED and (overrules or told.outcome is TaskOutcome.MERGED):
        known.outcome, known.outcome_place = told.outcome, place
    return is_news
