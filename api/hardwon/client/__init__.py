"""What runs on a developer's machine. It imports no server library, and the hook's path imports very little at all."""


class ClientError(Exception):
    """A failure that the person can act on. Its message is all that they are shown."""


class NotConnected(ClientError):
    """Nothing says which server to call, or with what token."""


class Unreachable(ClientError):
    """The server gave no usable answer."""
