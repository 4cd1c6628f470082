# Require a newer pytest in every pyproject.toml, and add it where it is missing. Comments and layout stay.
wanted = "pytest>=8.3"
keys = ["dependency-groups", "dev"]
for path in find_files("**/pyproject.toml"):
    try:
        old = get_key(path, keys)
    except KeyError:
        old = []
    new = [wanted if re.match(r"pytest($|[ <>=!~])", str(need)) else need for need in old]
    set_key(path, keys, new if wanted in new else new + [wanted])
