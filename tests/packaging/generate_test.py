#!/usr/bin/env python3
"""Tests the manual page and the completions of the kpad that is its argument against its --help."""

import re
import shutil
import subprocess
import sys
import unittest

KPAD = sys.argv.pop(1)


def run(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def commands() -> list[str]:
    listing = re.split("subcommands:", run(KPAD, "--help"), flags=re.IGNORECASE)[1]
    return re.findall(r"^  (\w+) ", listing, re.MULTILINE)


def long_flags(command: str) -> set[str]:
    return set(re.findall(r"^ +(?:-\w, *)?(--[\w-]+)", run(KPAD, command, "--help"), re.MULTILINE)) - {"--help"}


def bash_offers(line: str) -> list[str]:
    """The last word of the line is the one that is being typed."""
    script = """COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                _kpad kpad "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
                echo "${COMPREPLY[@]}" """
    return run("bash", "-c", run(KPAD, "generate", "bash") + script, "bash", *line.split(" ")).split()


class GenerateTest(unittest.TestCase):
    def test_every_command_and_flag_is_in_the_manual_page_and_offered_by_bash(self) -> None:
        page = run(KPAD, "generate", "man").replace("\\&", "").replace("\\-", "-")
        sections = {text.split()[0]: text for text in page.split("\n.SS kpad ")[1:]}
        self.assertIn("run", commands())
        self.assertEqual(list(sections), commands())
        self.assertEqual(bash_offers("kpad "), commands())
        for command in commands():
            self.assertLessEqual(long_flags(command), set(re.findall(r"--[\w-]+", sections[command])))
            self.assertLessEqual(long_flags(command), set(bash_offers(f"kpad {command} --")))
        self.assertNotIn("--role", page)

    def test_bash_offers_a_flags_choices_and_otherwise_leaves_files_to_itself(self) -> None:
        self.assertEqual(bash_offers("kpad compile --emit "), ["ptx", "sass", "cubin"])
        self.assertEqual(bash_offers("kpad compile --emit = s"), ["sass"])
        self.assertEqual(bash_offers("kpad generate z"), ["zsh"])
        self.assertEqual(bash_offers("kpad run --ti"), ["--timeout"])
        self.assertEqual(bash_offers("kpad run "), [])

    @unittest.skipUnless(shutil.which("fish"), "there is no fish")
    def test_fish_offers_the_same(self) -> None:
        def offers(line: str) -> list[str]:
            script = run(KPAD, "generate", "fish") + f"complete -C '{line}'"
            return [row.split("\t")[0] for row in run("fish", "--no-config", text=script).splitlines()]

        self.assertCountEqual(offers("kpad "), commands())
        self.assertCountEqual(offers("kpad compile --emit "), ["ptx", "sass", "cubin"])

    @unittest.skipUnless(shutil.which("zsh"), "there is no zsh")
    def test_zsh_is_given_every_flag(self) -> None:
        script = "compdef() {}\n_arguments() { print -rl -- $@ }\n" + run(KPAD, "generate", "zsh")
        given = run("zsh", "-f", text=script + "words=(kpad compile '') CURRENT=3 _kpad")
        self.assertLessEqual(long_flags("compile"), set(re.findall(r"^\*?(--[\w-]+)", given, re.MULTILINE)))
        self.assertIn(":(ptx sass cubin)", given)


if __name__ == "__main__":
    unittest.main()
