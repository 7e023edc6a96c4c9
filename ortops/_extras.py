from importlib.util import find_spec


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise ModuleNotFoundError(
                f"{purpose} needs {module}. Install ortops with its '{extra}' extra: "
                f"pip install '.[{extra}]' in a clone of ortops",
                name=module,
            )
