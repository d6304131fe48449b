"""Runs tracelane-cli as a script would."""

import json
import subprocess
import tempfile

STATUSES = {"pass": 0, "fail": 1, "cannot-tell": 4}


class CommandLine:
    def __init__(self, path):
        self.path = str(path)

    def run(self, *words, status=0, **options):
        done = subprocess.run([self.path, *map(str, words)], capture_output=True, timeout=60, check=False, **options)
        assert done.returncode == status, done.stderr.decode()
        return done

    def text(self, *words, **options):
        return self.run(*words, **options).stdout.decode()

    def document(self, *words, **options):
        return json.loads(self.text(*words, "--json", **options))

    def rows(self, *words, **options):
        return [json.loads(line) for line in self.text(*words, "--json", **options).split("\n") if line]

    def check(self, trace, rules, *words):
        """Runs `check` with the text of a rules file, whatever its status."""
        with tempfile.NamedTemporaryFile("w", suffix=".ini") as file:
            file.write(rules)
            file.flush()
            return subprocess.run([self.path, "check", trace, "--rules", file.name, *map(str, words)],
                                  capture_output=True, timeout=60, check=False)

    def verdicts(self, trace, rules, *words):
        """The rows of `check`. The status must be that of the worst."""
        done = self.check(trace, rules, "--json", *words)
        assert done.returncode in STATUSES.values(), done.stderr.decode()
        document = json.loads(done.stdout)
        assert done.returncode == STATUSES[document["result"]]
        return document["rules"]

    def results(self, trace, rules, *words):
        return [verdict["result"] for verdict in self.verdicts(trace, rules, *words)]

    def refusal(self, *words, status=3, **options):
        return self.run(*words, status=status, **options).stderr.decode()
