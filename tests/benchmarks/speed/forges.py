"""How long a forge waits for its answer, and how long a busy pull request takes to work through."""

from tests.benchmarks.speed import corpus
from tests.benchmarks.speed.timing import median, once
from tests.support.forges import Pull, Sender

COMMENTS = 50


def measure(base, note):
    for characters in (200, 65_000):
        _comments(base.team, note, characters)


def _comments(team, note, characters):
    def comment():
        return pull.comment(1, corpus.prose(characters // 30)[:characters])

    def post(event):
        github.post(*event).raise_for_status()

    def many():
        for event in events:
            post(event)
        github.handled()

    github, pull = Sender(team, project=team.new_project(f"shop-{characters}")), Pull()
    events = [comment() for _ in range(COMMENTS)]
    note(f"a comment of {characters:,} characters, job included", once(many) / COMMENTS)
    note(f"a comment of {characters:,} characters, answered", median(post, comment, most=20))
    github.handled()
