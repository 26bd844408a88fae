"""How people get in: accounts, passwords, links, sessions and single sign-on."""
