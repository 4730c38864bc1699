"""Starts the AWS emulator, Redis, the simulated marketplace and a webhook on 127.0.0.1, and writes
target/local/env.json for `sam local --env-vars`. It prints each delivered event, and runs until Ctrl-C.
See docs/sam-local.md."""

import argparse
import json
import sys
from ipaddress import IPv4Address

from rig.checks import RigError
from rig.local import services
from rig.local.payloads import PAYLOADS
from rig.loopback import HOST
from rig.processes import exit_on_signals


def bridge_address(text: str) -> str:
    """The services have no passwords, so they are never opened on every interface or on a public one."""
    try:
        address = IPv4Address(text)
    except ValueError:
        address = None
    if address is None or address.is_unspecified or not address.is_private:
        raise argparse.ArgumentTypeError("must be the private IPv4 address of Docker's bridge, such as 172.17.0.1")
    return text


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/local", description=__doc__)
    docker = parser.add_mutually_exclusive_group()
    docker.add_argument("--docker-desktop", action="store_true", help="call this machine host.docker.internal")
    docker.add_argument(
        "--docker-bridge",
        type=bridge_address,
        metavar="ADDRESS",
        help="for Docker Engine on Linux: also listen on this address, the gateway of its bridge network",
    )
    event = parser.add_subparsers(dest="command", title="while it runs").add_parser(
        "event", help="print what AWS would send to ScheduleTrigger or TaskWorker next"
    )
    event.add_argument("function", choices=PAYLOADS)
    return parser


def main() -> None:
    arguments = parser().parse_args()
    try:
        if arguments.command == "event":
            print(json.dumps(PAYLOADS[arguments.function](services.running_resources()), indent=2))
        else:
            exit_on_signals()
            host = "host.docker.internal" if arguments.docker_desktop else HOST
            services.run(host, arguments.docker_bridge)
    except (RigError, OSError) as error:
        sys.exit(f"scripts/local: {error}")


if __name__ == "__main__":
    main()
