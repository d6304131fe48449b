# What formats are made of, and what some of them share.
subdir('format')
subdir('elf')
subdir('child')
subdir('percepio')

# The formats. None sees another.
subdir('btf')
subdir('classic')
subdir('ctf')
subdir('eztrace')
subdir('ftrace')
subdir('psf')
subdir('systemview')
subdir('vads')
subdir('zephyr')

# The loader, which chooses among them.
subdir('input')
