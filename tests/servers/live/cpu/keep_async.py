"""A vLLM plugin. It keeps asynchronous scheduling, which is the default only on a GPU."""

from vllm.platforms.cpu import CpuPlatform


def load():
    original = CpuPlatform.check_and_update_config

    def check(config):
        wanted = config.scheduler_config.async_scheduling
        original(config)
        config.scheduler_config.async_scheduling = wanted

    CpuPlatform.check_and_update_config = staticmethod(check)
