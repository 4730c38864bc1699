import pytest
from lambda_emulator import LambdaEmulator
from roles import refused
from stack import QUICK, Stack

from rig.redis import Redis


@pytest.fixture(scope="session")
def emulator(tmp_path_factory):
    with LambdaEmulator(tmp_path_factory.mktemp("ministack")) as emulator:
        yield emulator


@pytest.fixture
def redis(tmp_path):
    with Redis(tmp_path) as redis:
        yield redis


@pytest.fixture
def calls(emulator):
    """The AWS calls that functions have made during this test."""
    emulator.recorder.calls.clear()
    return emulator.recorder.calls


class Deployer:
    """Deploys stacks. On a stack's removal, its roles must allow each call that has been made since the last."""

    def __init__(self, emulator, calls, usual):
        self.emulator, self.calls, self.usual = emulator, calls, usual
        self.stacks = []

    def __call__(self, **parameters):
        self.stacks.append(Stack(self.emulator, **self.usual | parameters))
        return self.stacks[-1]

    def remove(self, stack):
        forbidden = refused(stack, self.calls)
        self.stacks.remove(stack)
        stack.delete()
        self.calls.clear()
        assert forbidden == set()


@pytest.fixture
def deploy(emulator, calls, redis, market, receiver):
    usual = {"MarketplaceUrl": market.url, "WebhookUrl": receiver.url, "RedisUrl": redis.url, **QUICK}
    deployer = Deployer(emulator, calls, usual)
    yield deployer
    for stack in list(deployer.stacks):
        deployer.remove(stack)


@pytest.fixture
def stack(deploy):
    return deploy()
