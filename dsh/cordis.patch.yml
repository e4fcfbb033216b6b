# DSH applies this patch to each profile that the package is added to.
- id: compaction-basic
  disabled: true

- insert:
    # A profile without agent presets, such as headless, has one back end for all its sessions.
    - id: snapcompact
      name: snapcompact/dsh
      disabled: !!js "[...ctx.loader.entries()].some((row) => row.options.id === 'agent-presets')"

    # In a profile with them, such as web, a session opts in by choosing a preset.
    - id: snapcompact-presets
      name: snapcompact/dsh/presets
      disabled: !!js "![...ctx.loader.entries()].some((row) => row.options.id === 'agent-presets')"
