"""`python -m hardwon`: the same as the `hardwon` command."""

from hardwon.cli import main

main()
