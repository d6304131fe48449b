"""Runs tracelane-cli as a script would."""

import json
import subprocess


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

    def refusal(self, *words, status=3, **options):
        return self.run(*words, status=status, **options).stderr.decode()
