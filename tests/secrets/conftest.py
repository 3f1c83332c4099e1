from tests.cli.conftest import binary, kubelith, served, write  # noqa: F401
from tests.editor.conftest import editor, raw_editor  # noqa: F401
from tests.serve.conftest import serve  # noqa: F401
