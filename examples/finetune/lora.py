"""Trains a LoRA adapter on a gym's transitions or on an agent's episodes.

docs/predictors.md and docs/agents.md have the commands, from `gym export-training` to the leaderboard.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peft import AutoPeftModelForCausalLM, LoraConfig, get_peft_model
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Trainer,
    TrainingArguments,
    set_seed,
)

Record = dict[str, Any]

# Kept beside the adapter, so that it is asked as it was trained.
RECIPE = "recipe.json"
NO_LOSS = -100


def records(path: Path, key: str, source: str) -> Iterator[Record]:
    """The lines of a JSON Lines file that is made by the command `source`."""
    with path.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            try:
                record = json.loads(line)
            except json.JSONDecodeError:
                record = None
            if isinstance(record, dict) and key in record:
                yield record
            elif not (isinstance(record, dict) and "benchmark" in record):
                sys.exit(
                    f'error: {path} line {number}: this is no record with "{key}"\n'
                    f"  help: make the file with `cascadeboard {source}`"
                )


def encode(tokenizer: Any, messages: list[Record]) -> dict[str, list[int]]:
    """One example, with the loss on the assistant's turns alone, but for those of weight 0."""
    whole = tokenizer.apply_chat_template(messages)["input_ids"]
    labels = [NO_LOSS] * len(whole)
    for index, message in enumerate(messages):
        if message["role"] == "assistant" and message.get("weight") != 0:
            start = len(tokenizer.apply_chat_template(messages[:index], add_generation_prompt=True)["input_ids"])
            end = len(tokenizer.apply_chat_template(messages[: index + 1])["input_ids"])
            labels[start:end] = whole[start:end]
    return {"input_ids": whole, "labels": labels}


def train(options: argparse.Namespace) -> None:
    set_seed(options.seed)
    lines = records(options.examples, "messages", "gym export-training")
    chats = [line["messages"] for line in lines]
    if not chats:
        sys.exit(f"error: {options.examples} has no example")
    tokenizer = AutoTokenizer.from_pretrained(options.base)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    encoded = [encode(tokenizer, chat) for chat in chats]
    # Cutting a long example short would teach the model not to finish its answer.
    examples = [it for it in encoded if len(it["input_ids"]) <= options.max_length]
    print(f"{len(examples)} of {len(chats)} examples fit", file=sys.stderr)
    if not examples:
        sys.exit(f"error: nothing in {options.examples} fits; raise --max-length")

    lora = LoraConfig(
        task_type="CAUSAL_LM",
        r=options.rank,
        lora_alpha=2 * options.rank,
        target_modules="all-linear",
    )
    base = AutoModelForCausalLM.from_pretrained(options.base, dtype="float32")
    model = get_peft_model(base, lora)
    arguments = TrainingArguments(
        output_dir=str(options.out),
        num_train_epochs=options.epochs,
        learning_rate=options.learning_rate,
        per_device_train_batch_size=options.batch_size,
        logging_steps=10,
        save_strategy="no",
        report_to="none",
        seed=options.seed,
    )
    collator = DataCollatorForSeq2Seq(tokenizer)
    Trainer(model, arguments, train_dataset=examples, data_collator=collator).train()

    model.save_pretrained(options.out)
    tokenizer.save_pretrained(options.out)
    names = ["epochs", "learning_rate", "batch_size", "rank", "seed"]
    tags = {name: getattr(options, name) for name in names}
    recipe = {
        "base": options.base,
        "instruction": chats[0][0],
        "tags": tags | {"examples": len(examples)},
    }
    (options.out / RECIPE).write_text(json.dumps(recipe), encoding="utf-8")


def merge(options: argparse.Namespace) -> None:
    model = AutoPeftModelForCausalLM.from_pretrained(options.adapter, dtype="float32")
    model.merge_and_unload().save_pretrained(options.out)
    AutoTokenizer.from_pretrained(options.adapter).save_pretrained(options.out)


def question(sample: Record) -> Record:
    """The user's turn as `gym export-training` writes it, without the answer."""
    state, action = (
        json.dumps(sample.get(key, {}), separators=(",", ":"), ensure_ascii=False) for key in ("state", "action")
    )
    content = f"World: {sample['world']}\nState: {state}\nAction: {action}"
    return {"role": "user", "content": content}


def predict(options: argparse.Namespace) -> None:
    recipe = json.loads((options.adapter / RECIPE).read_text(encoding="utf-8"))
    samples = list(records(options.gym / "benchmark.jsonl", "world", "gym generate"))
    tokenizer = AutoTokenizer.from_pretrained(options.adapter, padding_side="left")
    model = AutoPeftModelForCausalLM.from_pretrained(
        options.adapter, dtype="float32", device_map="auto"
    ).merge_and_unload()
    run = {
        "name": f"{recipe['base']} lora",
        "model": recipe["base"],
        "method": "lora",
        # Each sample's state is the true one.
        "rollout": "teacher_forced",
        "tags": recipe["tags"] | {"max_tokens": options.max_tokens},
    }
    # Prompts of like length need little padding.
    samples.sort(key=lambda sample: len(question(sample)["content"]))
    with options.out.open("w", encoding="utf-8") as out:
        print(json.dumps({"run": run}), file=out)
        for first in range(0, len(samples), options.batch_size):
            batch = samples[first : first + options.batch_size]
            prompts = tokenizer.apply_chat_template(
                [[recipe["instruction"], question(sample)] for sample in batch],
                add_generation_prompt=True,
                padding=True,
                return_tensors="pt",
            ).to(model.device)
            tokens = model.generate(**prompts, max_new_tokens=options.max_tokens, do_sample=False)
            answers = tokens[:, prompts["input_ids"].shape[1] :]
            for sample, answer in zip(batch, answers, strict=True):
                # The import finds the changes in the text, or counts a failure.
                text = tokenizer.decode(answer, skip_special_tokens=True)
                print(json.dumps({"id": sample["id"], "output": text}), file=out)
            print(f"{first + len(batch)} of {len(samples)}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    training = commands.add_parser("train", help="fit an adapter")
    training.set_defaults(command=train)
    training.add_argument("examples", type=Path, help="from `gym export-training`")
    training.add_argument("--out", type=Path, required=True, help="a folder")
    training.add_argument("--base", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    training.add_argument("--epochs", type=float, default=1)
    training.add_argument("--learning-rate", type=float, default=1e-3)
    training.add_argument("--batch-size", type=int, default=1)
    training.add_argument("--rank", type=int, default=16)
    training.add_argument("--max-length", type=int, default=2048, help="in tokens")
    training.add_argument("--seed", type=int, default=1)

    merging = commands.add_parser("merge", help="write the base model with the adapter in it, for a server")
    merging.set_defaults(command=merge)
    merging.add_argument("adapter", type=Path, help="the --out of `train`")
    merging.add_argument("--out", type=Path, required=True, help="a folder")

    asking = commands.add_parser("predict", help="write the run of an adapter that predicts transitions")
    asking.set_defaults(command=predict)
    asking.add_argument("adapter", type=Path, help="the --out of `train`")
    asking.add_argument("--gym", type=Path, required=True)
    asking.add_argument("--out", type=Path, required=True, help="a file")
    asking.add_argument("--batch-size", type=int, default=8)
    asking.add_argument("--max-tokens", type=int, default=1024)

    options = parser.parse_args()
    try:
        options.command(options)
    except OSError as error:
        sys.exit(f"error: {error}\n  help: check the paths, and the name of the model")


if __name__ == "__main__":
    main()
