import json

import pytest


@pytest.fixture
def log(tmp_path_factory):
    class Log:
        path = tmp_path_factory.mktemp("one-shots") / "log"

        def says(self, words, *lines):
            command = json.dumps(f"echo {words} >> {self.path}")
            return "\n".join(['provisioner "local-exec" {', f"command = {command}", *lines, "}"])

        def news(self):
            lines = sorted(self.path.read_text().splitlines()) if self.path.exists() else []
            self.path.unlink(missing_ok=True)
            return lines

    return Log()
