"""Finding and masking secrets in text. Nothing here touches the network or imports a server library."""

from hardwon.secrets.finding import MASK
from hardwon.secrets.masking import mask
from hardwon.secrets.scan import find_secret
from hardwon.secrets.vendors import warm_up

__all__ = ["MASK", "find_secret", "mask", "warm_up"]
