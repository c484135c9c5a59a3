"""`python -m rigs` fetches now all that the tests would fetch on first use."""

from rigs import agents, browser, envs

print(agents.claude_executable())
print(agents.codex_executable())
for version in envs.HOST_VERSIONS:
    print(envs.dsh_executable(version))
print(envs.neatmem_python())
for version in envs.PNPM_VERSIONS:
    print(envs.pnpm_folder(version))
print(browser.chromium_path())
