# YAML in and out: raising the version of each image in a deployment's manifests.
text = "".join(
    f"""---
kind: Deployment
metadata:
  name: service-{n}
  labels: {{team: team-{n % 9}, tier: backend}}
spec:
  replicas: {1 + n % 5}
  paused: false
  containers:
    - name: app
      image: "registry/app-{n}:1.{n % 30}"
      args: [--port, "{8000 + n}"]
      limits:
        cpu: 0.5
        memory: 256Mi
"""
    for n in range(400)
)
for _ in range(4):
    manifests = list(yaml.load_all(text, Loader=yaml.CSafeLoader))
    for manifest in manifests:
        for container in manifest["spec"]["containers"]:
            container["image"] += ".1"
    written = yaml.dump_all(manifests, Dumper=yaml.SafeDumper, sort_keys=False)
print(len(manifests), len(written), written[-60:])
