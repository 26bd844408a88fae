"""A browser as the server sees one: it keeps a cookie, and says which page a request comes from."""

import re

from tests.support.api import Api, Refused

PASSWORD = "a long " + "enough phrase"


def secret_of(link):
    return link.partition("#")[2]


def printed_link(deployment, page):
    return re.search(rf"\S+/{page}#\S+", deployment.server.log)[0]


def invite(owner, email, role="EDITOR"):
    return owner.mutate("memberInvite", "url person { id }", email=email, role=role)


def link_for(owner, person_id):
    return owner.mutate("memberLink", "url person { id }", id=person_id)["url"]


class Browser(Api):
    def __init__(self, url):
        super().__init__(url, None, Origin=url)
        self.set_cookie = None

    def auth(self, route, **form):
        response = self.request("POST", f"/auth/{route}", json=form)
        if response.is_error:
            (error,) = response.json()["errors"]
            raise Refused(error["extensions"]["code"], error["message"])
        if cookie := response.headers.get("set-cookie"):
            self.set_cookie, self.headers["Cookie"] = cookie, cookie.partition(";")[0]
        return response.json()

    def open(self, route, link, password=PASSWORD, **form):
        self.auth(route, link=secret_of(link), password=password, **form)
        return self

    def sign_in(self, email, password=PASSWORD, **form):
        self.auth("sign-in", email=email, password=password, **form)
        return self

    @property
    def viewer(self):
        return self.query("viewer", "person { id name email role hasJoined } organisation { key name }")

    @property
    def organisations(self):
        return [each["key"] for each in self.request("GET", "/auth/state").json()["account"]["organisations"]]


def joined(team, email, role="EDITOR", **form):
    """A new member, signed in."""
    invitation = invite(team.owner, email, role)
    browser = Browser(team.deployment.url).open("join", invitation["url"], **form)
    browser.id, browser.email = invitation["person"]["id"], email
    return browser
