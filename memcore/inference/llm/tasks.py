"""Asking a model to do a task. Instructions go in the system message, and all that people said goes as JSON data."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from memcore.inference.llm import prompts, replies
from memcore.inference.llm.client import Client, Items, Prompt
from memcore.model.errors import StepError
from memcore.model.events import Failed

Shape = TypeVar("Shape", bound=BaseModel)
Result = TypeVar("Result")


@dataclass(frozen=True)
class Model:
    client: Client
    name: str
    overrides: Mapping[str, str]

    def instructions(self, task: str) -> str:
        return f"{self.overrides.get(task) or prompts.ALL[task]}\n{prompts.REPLIES.get(task, '')}{prompts.ONLY_DATA}"

    def ask(self, task: str, data: object, shape: type[Shape], use: Callable[[Shape], Result]) -> Result:
        """`use` converts the validated reply. It may raise StepError, for example for an id that does not exist."""

        def read(value: dict[str, Any]) -> Result:
            try:
                return use(shape.model_validate(value))
            except ValidationError as error:
                raise StepError(f"The reply does not fit the schema ({replies.fault_in(error)}).") from None

        return self._chat(task, data, replies.schema_of(shape), read)

    def ask_for_list(
        self,
        task: str,
        data: object,
        name: str,
        shape: type[Shape],
        use: Callable[[Shape], Result],
        at_least: int = 0,
        may_split: bool = False,
    ) -> Items[Result]:
        def read(value: dict[str, Any]) -> Items[Result]:
            if not isinstance(value.get(name), list):
                raise StepError(f'The reply has no list of "{name}".')
            results, failures = [], []
            for number, item in enumerate(value[name], 1):
                try:
                    results.append(use(shape.model_validate(item)))
                except (ValidationError, StepError) as error:
                    cause = replies.fault_in(error) if isinstance(error, ValidationError) else str(error)
                    reason = f"Item {number} of {len(value[name])} in the reply could not be used ({cause})."
                    failures.append(Failed(task=task, reason=reason))
            if len(value[name]) < at_least:
                reason = f"The reply has {len(value[name])} of the {at_least} items that were asked for."
                failures.append(Failed(task=task, reason=reason))
            return Items(results, failures)

        listed = {name: {"type": "array", "items": replies.schema_of(shape)}}
        schema = {"type": "object", "properties": listed, "required": [name], "additionalProperties": False}
        return self._chat(task, data, schema, read, may_split)

    def _chat(
        self,
        task: str,
        data: object,
        schema: dict[str, Any],
        read: Callable[[dict[str, Any]], Result],
        may_split: bool = False,
    ) -> Result:
        prompt = Prompt(task, self.name, self.instructions(task), json.dumps(data, ensure_ascii=False, default=str))
        return self.client.chat(prompt, schema, lambda reply: read(replies.json_in(reply)), may_split)
