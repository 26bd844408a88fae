"""Sets agent clients up to use Hardwon: for good in a repository's files, or for one run on the command line."""
