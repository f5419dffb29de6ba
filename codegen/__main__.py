"""Regenerates the generated files, or with --check, fails if any is stale."""

import sys
from pathlib import Path

from codegen import array_api, modules, protoc, protos, reference, torch_api

ROOT = Path(__file__).parents[1]


def main() -> None:
    sources = protos.render(ROOT)
    files = {
        **sources,
        **protoc.render(ROOT, sources),
        **modules.render(),
        **array_api.render(),
        **torch_api.render(),
        **reference.render(),
    }
    stale = [
        name
        for name, text in files.items()
        if not (ROOT / name).exists() or (ROOT / name).read_text() != text
    ]
    if "--check" in sys.argv and stale:
        sys.exit(f"Stale, so run `make generate`: {', '.join(stale)}")
    for name in stale:
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_text(files[name])
        print(f"wrote {name}")


main()
