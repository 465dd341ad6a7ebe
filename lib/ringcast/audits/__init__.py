"""The experiments behind the two audits and the ledger of claims."""
