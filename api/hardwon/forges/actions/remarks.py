"""Turns comments into material, and follows their edits and deletions. It runs inside the caller's transaction."""

from hardwon.accounts.actor import Actor
from hardwon.core.kinds import MaterialKind, Speaker
from hardwon.core.transactions import transaction
from hardwon.forges.events import Comment, Stage, place_in_time
from hardwon.forges.models import PullRequest, Remark
from hardwon.work.actions.material import is_unread, revise_material, store_material
from hardwon.work.models import Material, Task

_WHOSE = {Speaker.PERSON: "a person's", Speaker.AGENT: "an agent's", Speaker.OUTSIDER: "an outsider's"}
# How near to the closing a comment must be to be taken for its reason.
_CLOSING_SECONDS = 120


async def apply_comment(
    actor: Actor, pull: PullRequest, task: Task, comment: Comment, speaker: Speaker, arrival: int
) -> str:
    """Returns what was done, in words."""
    remark = await Remark.get_or_none(pull_id=pull.id, key=comment.key) or Remark(
        organisation_id=actor.organisation_id,
        seq=transaction().next_seq(),
        project_id=pull.project_id,
        pull_id=pull.id,
        key=comment.key,
    )
    place = place_in_time(comment.at, 0, arrival)
    if (comment.stage, place) < (remark.stage, remark.place):
        return "A later version of the comment had already arrived."
    remark.stage, remark.place = int(comment.stage), place
    done = await _follow(actor, remark, task, comment, speaker)
    await remark.save()
    return done


async def _follow(actor: Actor, remark: Remark, task: Task, comment: Comment, speaker: Speaker) -> str:
    text = "" if comment.stage is Stage.DELETED else comment.text
    # Anyone can request changes, and a rework request outranks the team's other remarks.
    is_demand = comment.kind is MaterialKind.REWORK_REQUEST
    kind = MaterialKind.REVIEW_FINDING if is_demand and speaker is Speaker.OUTSIDER else comment.kind
    earlier = await Material.get_or_none(id=remark.material_id) if remark.material_id else None
    if earlier and not earlier.characters and comment.stage is Stage.WRITTEN:
        # Every event repeats the description, which must not bring it back.
        return "Its material is past the retention period."
    if earlier and await is_unread(earlier):
        await revise_material(earlier, kind, speaker, text)
        return "Replaced the comment's material." if text else "Withdrew the comment's material."
    if earlier and text in ("", earlier.text):
        return "A pass has already read the comment."
    if not text:
        return "It has no text to learn from."
    # Bots report every release and strangers may write at will, so after the end only the team starts a pass.
    stored = await store_material(
        actor,
        task,
        follow_up=speaker is Speaker.PERSON,
        kind=kind,
        speaker=speaker,
        text=text,
        digest=f"{remark.id}/{transaction().next_seq()}",
    )
    remark.material_id = stored.id if stored else None
    return f"Added {_WHOSE[speaker]} {kind.lower().replace('_', ' ')}."


async def closing_words(pull: PullRequest) -> str | None:
    """What a person of the team wrote on closing it: the nearest thing that a forge has to a reason."""
    remarks = await Remark.filter(pull_id=pull.id, material_id__isnull=False).exclude(key="description")
    near = [each.material_id for each in remarks if abs(each.place[0] - pull.outcome_place[0]) <= _CLOSING_SECONDS]
    said = Material.filter(id__in=near, kind=MaterialKind.COMMENT, speaker=Speaker.PERSON, boundary_id=None)
    last = await said.order_by("-seq").first()
    return last.text if last else None
