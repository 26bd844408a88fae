"""Texts, for Hypothesis, that a file format could take for its own syntax."""

from hypothesis import strategies as st

AWKWARD = ["---", "\n---\n", "...", "no", "null", "~", "1.0", "# ", ": ", "*", "'", '"', "\\", "\r\n", "\n", " ", "\t"]
AWKWARD += ["\x85", "\u2028", "\ufeff", "\x1b", "```", "@AGENTS.md", "{a,b}", ",", "字", "👩‍🔬"]
texts = st.lists(
    st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1
).map(lambda pieces: "".join(pieces) or "a")
