"""Compares a converted model's tokens and logits with those of the `transformers` library in 32 bits.

    python benchmarks/conversion.py HuggingFaceTB/SmolLM3-3B --python PYTHON

PYTHON is an interpreter that has torch and transformers, which factwalk itself does not use.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import replace

import numpy as np

from factwalk.models.base import Prompt
from factwalk.models.local.chat import ChatFormat
from factwalk.models.local.decoder import Branch, TreeDecoder
from factwalk.models.local.installation import install
from factwalk.progress import print_notice
from factwalk.settings import load_settings

PROMPT = Prompt(
    "Wie viele Boote hat jeder Hafen? Zeige nur Häfen mit mehr als 12 Booten, den größten zuerst.",
    system="Write one SQLite query.\nharbours(id, name, country)\nboats(id, name, harbour_id, length, built)",
    examples=(("Which boats were built before 1950?", "SELECT name FROM boats WHERE built < 1950;"),),
)
REPLY = (
    "SELECT harbours.name, COUNT(*) FROM harbours JOIN boats ON boats.harbour_id = harbours.id "
    "GROUP BY harbours.id HAVING COUNT(*) > 12 ORDER BY COUNT(*) DESC;\n\nThe join pairs each boat with its "
    "harbour, and the condition after the grouping drops the small ones."
)
REFERENCE = """
import json, sys, numpy, torch, transformers
name, messages, reply, out = json.load(sys.stdin)
tokenizer = transformers.AutoTokenizer.from_pretrained(name)
if "/system_override" in tokenizer.chat_template:
    messages[0]["content"] += "/system_override"
options = {"add_generation_prompt": True, "enable_thinking": False, "tokenize": False}
text = tokenizer.apply_chat_template(messages, **options)
tokens = tokenizer(text + reply, add_special_tokens=False).input_ids
model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
with torch.no_grad():
    numpy.savez(out, tokens=tokens, logits=model(torch.tensor([tokens])).logits[0].numpy())
"""


def log_shares(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("--python", required=True)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        job = [arguments.repository, PROMPT.messages(), REPLY, f"{scratch}/reference.npz"]
        subprocess.run([arguments.python, "-c", REFERENCE], input=json.dumps(job), text=True, check=True)
        reference = dict(np.load(job[-1]))
    folder = install(arguments.repository, load_settings().home, print_notice)
    encoded = ChatFormat(folder, arguments.repository).encode(replace(PROMPT, reply_start=REPLY))
    if encoded.tokens != reference["tokens"].tolist():
        raise SystemExit("The tokens differ.")
    (logits,), _ = TreeDecoder(folder).logits(encoded, [Branch([], len(encoded.tokens))])
    ours, theirs = log_shares(logits), log_shares(reference["logits"])
    divergence = (np.exp(theirs) * (theirs - ours)).sum(axis=1)
    print(f"The {len(ours)} tokens are the same.")
    print(f"The likeliest next token is the same after {(ours.argmax(1) == theirs.argmax(1)).mean():.1%}.")
    print(f"Kullback-Leibler divergence: median {np.median(divergence):.4f}, mean {divergence.mean():.4f}")


if __name__ == "__main__":
    main()
