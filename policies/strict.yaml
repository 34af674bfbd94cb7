# Every delete in the project is reviewed; secrets and everything outside it are closed to writes.
version: 1
matrix:
  read: { scratch: allow, workspace: allow, sensitive: allow, outside: allow, protected: block }
  create: { scratch: allow, workspace: allow, sensitive: quarantine, outside: block, protected: block }
  modify: { scratch: allow, workspace: allow, sensitive: quarantine, outside: block, protected: block }
  delete: { scratch: allow, workspace: quarantine, sensitive: block, outside: block, protected: block }
limits: { deletes: 5 }
fork: { backend: auto, timeout: 60, partial: block }
review: { wait: 120 }
