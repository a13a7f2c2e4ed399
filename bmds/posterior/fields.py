"""Results that also answer to keys, as R's lists do."""

from collections.abc import Iterator
from typing import Any, ClassVar


class Fields:
    """Each name in `FIELDS` is a key for the attribute of that name, with "_" for "."."""

    FIELDS: ClassVar[tuple[str, ...]]

    def keys(self) -> tuple[str, ...]:
        return self.FIELDS

    def __iter__(self) -> Iterator[str]:
        return iter(self.FIELDS)

    def __getitem__(self, name: str) -> Any:
        if name not in self.FIELDS:
            raise KeyError(f"{name!r} is not one of {', '.join(self.FIELDS)}")
        return getattr(self, name.replace(".", "_"))
