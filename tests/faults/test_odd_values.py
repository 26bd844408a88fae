"""Every argument of the schema with values at the edges of its type. Each is taken or refused, and none is a fault."""

from contextlib import closing
from functools import cache

from graphql import get_named_type, get_nullable_type, is_input_object_type, is_list_type

from tests.faults.calls import Slot, calls
from tests.faults.things import Things
from tests.support.forges import SETTINGS
from tests.support.receivers import Receiver
from tests.support.team import Team, unique

ODD = {
    "String": ["", " \n", "a\x00b", "\ud800x", "İ" * 70, "x" * 70_000, "%_'\"\\$1?"],
    "ID": ["\x00\ud800", "x" * 9000],
    "Int": [-1, 0, 2**31 - 1],
    "DateTime": ["0001-01-01T00:00:00Z", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59.999999Z"],
    "Date": ["0001-01-01", "9999-12-31"],
}


def odd_values(arguments, path=()):
    for name, argument in arguments.items():
        named = get_named_type(argument.type)
        if is_input_object_type(named):
            yield from odd_values(named.fields, (*path, name))
        elif "url" not in name.lower():  # which would be looked up
            in_list = is_list_type(get_nullable_type(argument.type))
            yield from (((*path, name), [value] if in_list else value) for value in ODD.get(named.name, ()))


def test_no_value_of_any_argument_makes_the_server_fail(shared, setup):
    team, faults, sent = Team(shared(setup, **SETTINGS)), [], 0
    with closing(Receiver().start()) as receiver:
        things = Things(team, team.project, receiver).furnish_organisation()
        usual = {"url": lambda: receiver.url, "email": lambda: f"{unique('new')}@example.com"}
        for call in (*calls("query"), *calls("mutation")):
            own = cache(things.make)
            for path, value in odd_values(call.field.args):
                arguments = call.arguments(Slot(path), own("project"), own, usual | {path[-1]: lambda v=value: v})
                errors = call.send(team.owner, call.selection(deep=False), arguments).get("errors", [])
                sent += 1
                if {each["extensions"]["code"] for each in errors} & {"INTERNAL", "UNAVAILABLE"}:
                    faults.append((call.name, path, ascii(value)[:40]))
    assert (faults, sent > 1000) == ([], True)
