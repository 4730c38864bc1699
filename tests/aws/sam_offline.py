"""The SAM CLI with no compiler, Docker or AWS behind it. It runs in the SAM CLI's own environment.

`build` links the built binaries, and notes the architecture that it was asked for. `local` runs them under the runtime
interface emulator. `deploy` prints what it would ship, and to what. The rest is SAM's own: options, samconfig.toml,
the template, `--env-vars` and the API gateway.
"""

import inspect
import json
import re
from pathlib import Path
from unittest import mock

import runtime_emulator
from samcli.cli.main import cli
from samcli.commands.build import command as build_command
from samcli.commands.deploy import command as deploy_command
from samcli.commands.local.cli_common import invoke_context
from samcli.lib.providers.sam_function_provider import SamFunctionProvider
from samcli.lib.providers.sam_stack_provider import SamLocalStackProvider
from samcli.lib.utils import version_checker

from rig.paths import binary

CODE_URI = re.compile(r"(?P<before>Binary: (?P<binary>[\w-]+).*?CodeUri: )\.", re.DOTALL)


def functions_of(template, parameter_overrides):
    stacks, _ = SamLocalStackProvider.get_stacks(template, parameter_overrides=parameter_overrides)
    return list(SamFunctionProvider(stacks).get_all())


def built_for(code_folder):
    return Path(code_folder, "architecture").read_text()


def build(template, build_dir, parameter_overrides, **_options):
    for function in functions_of(template, parameter_overrides):
        name = function.metadata["BuildProperties"]["Binary"]
        folder = Path(build_dir, name)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "bootstrap").unlink(missing_ok=True)
        (folder / "bootstrap").symlink_to(binary(name))
        (folder / "architecture").write_text(function.architecture)
    Path(build_dir, "template.yaml").write_text(CODE_URI.sub(r"\g<before>\g<binary>", Path(template).read_text()))


def deploy(template_file, stack_name, parameter_overrides, **_options):
    built = {built_for(function.codeuri) for function in functions_of(template_file, parameter_overrides)}
    print(json.dumps({"stack": stack_name, "built": sorted(built), "parameters": parameter_overrides}))


class Runtime:
    def __init__(self, *_arguments, **_options):
        pass

    def invoke(self, function, event, _tenant, *, stdout, **_options):
        assert built_for(function.code_abs_path) == function.architecture == runtime_emulator.ARCHITECTURE
        bootstrap = Path(function.code_abs_path, "bootstrap")
        stdout.write_str(runtime_emulator.invoke(bootstrap, function.env_vars.resolve(), event.encode()) + "\n")
        stdout.flush()

    def clean_runtime_containers(self):
        pass


def replace_work(command, work):
    signature = inspect.signature(command.do_cli)
    command.do_cli = lambda *arguments, **options: work(**signature.bind(*arguments, **options).arguments)


if __name__ == "__main__":
    replace_work(build_command, build)
    replace_work(deploy_command, deploy)
    invoke_context.LambdaRuntime = invoke_context.WarmLambdaRuntime = Runtime
    invoke_context.ContainerManager = mock.Mock()
    version_checker.fetch_and_compare_versions = mock.Mock()
    cli(prog_name="sam")
