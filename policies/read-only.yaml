# The agent may look, and may write only what can be regenerated, so that builds and tests still run.
version: 1
matrix:
  read: { scratch: allow, workspace: allow, sensitive: allow, outside: allow, protected: block }
  create: { scratch: allow, workspace: block, sensitive: block, outside: block, protected: block }
  modify: { scratch: allow, workspace: block, sensitive: block, outside: block, protected: block }
  delete: { scratch: allow, workspace: block, sensitive: block, outside: block, protected: block }
limits: { deletes: 0 }
fork: { backend: auto, timeout: 60, partial: block }
review: { wait: 120 }
