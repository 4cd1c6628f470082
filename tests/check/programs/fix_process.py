import os, subprocess
done = subprocess.run(["git", "diff"], capture_output=True)
for line in [done][0].stdout.splitlines():
    print(line, done.returncode)
os.system("ls")
