"""One invocation under the Lambda runtime interface emulator, which `sam local` starts inside its container."""

import platform
import sys
from pathlib import Path

from rig.client import call_ok
from rig.loopback import HOST, free_port, url_of
from rig.processes import Child

# scripts/test puts the SAM CLI in an environment of its own, beside that of the tests.
SAM_VENV = Path(sys.prefix).with_name("sam-venv")
ARCHITECTURE = "x86_64" if platform.machine() == "x86_64" else "arm64"


def invoke(bootstrap, env, event):
    """Starts the function, and returns its answer."""
    [program] = SAM_VENV.glob(f"lib/*/site-packages/samcli/local/rapid/aws-lambda-rie-{ARCHITECTURE}")
    port = free_port()
    # Without these it would listen on every interface.
    addresses = [
        "--runtime-interface-emulator-address",
        f"{HOST}:{port}",
        "--runtime-api-address",
        f"{HOST}:{free_port()}",
    ]
    # The function exits when its runtime API goes away.
    with Child("the runtime interface emulator", [program, *addresses, bootstrap], env) as child:
        child.wait_until_listening(port)
        answer = call_ok("POST", f"{url_of(port)}/2015-03-31/functions/function/invocations", event)
        if b'"errorType"' in answer or not answer.startswith(b"{"):
            raise child.failure(f"answered {answer}")
        return answer.decode()
