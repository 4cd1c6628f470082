# A pipeline of generators: the settings of a nested configuration, in batches.
def leaves(node, path):
    for key, value in node.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{path}.{key}")
        else:
            yield path, value


def enabled(settings):
    for path, value in settings:
        if value % 3:
            yield len(path) + value


def batches(items, size):
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch


config = {
    f"region{a}": {f"host{b}": {f"port{c}": a * b + c for c in range(12)} for b in range(25)}
    for a in range(20)
}
total = 0
for _ in range(80):
    for batch in batches(enabled(leaves(config, "")), 16):
        if any(size > 40 for size in batch):
            total += sum(size * 2 for size in batch)
print(total)
