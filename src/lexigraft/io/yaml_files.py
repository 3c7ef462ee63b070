"""Reading recipes and studies: plain YAML, of bounded size."""

from typing import Any

import yaml

from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import PathLike, single_source


class _Loader(yaml.SafeLoader):
    """A safe YAML loader that rejects repeated keys, and reads only `true` and `false` as booleans."""

    def construct_yaml_bool(self, node: Any) -> Any:
        """Convert `true` and `false` to booleans, and leave words such as `yes` and `no` as strings."""
        # `no` is also Norwegian, so the option's type decides what these words mean.
        return super().construct_yaml_bool(node) if node.value.lower() in ("true", "false") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """Build a mapping, and raise an error for a repeated key, which would otherwise silently replace the first."""
        seen = set()
        if isinstance(node, yaml.MappingNode):
            for key, _ in node.value:
                if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                    if key.value in seen:
                        raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
                    seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:bool", _Loader.construct_yaml_bool)


def read_yaml(path: PathLike, encoding: str | None = None) -> dict[str, Any]:
    """Read a YAML file whose top level is a mapping, and return it with string keys. An empty file gives {}."""
    with single_source(path) as source:
        text = "\n".join(line for _, line in read_lines(source, encoding))
    try:
        loader = _Loader(text)
        _check_size(root := loader.get_single_node(), path)
        content = None if root is None else loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise LexigraftError(f"{path}{line}: not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise LexigraftError(f"{path}: not valid YAML: {str(error)[:200]}.") from None
    require(content is None or isinstance(content, dict), f"{path}: expected lines of `name: value`.")
    return {str(key): value for key, value in (content or {}).items()}


def _check_size(root: Any, path: PathLike) -> None:
    """Raise an error if a YAML tree has too many nodes with its aliases expanded. Aliases can make it endless."""
    waiting, visited = [root], 0
    while waiting:
        node = waiting.pop()
        if isinstance(node, yaml.CollectionNode):
            children = [part for item in node.value for part in (item if isinstance(item, tuple) else [item])]
            visited += len(children)
            waiting += children
        require(
            visited <= limits.MAX_RECIPE_NODES,
            f"{path} expands to over {limits.MAX_RECIPE_NODES:,} values, which is the limit. Check its YAML aliases.",
        )
