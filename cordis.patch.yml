# The plugin's row. It has no config here: every default is in code, so that DSH_NEATMEM_* variables
# and the choices of `dsh-neatmem install` can fill what your own patch leaves out.
- insert:
    - id: neatmem-dsh
      name: dsh-neatmem
