"""Hardwon: a knowledge base that a team and its coding agents keep together."""
