"""What all dealings with the outside share: plugins, retries, and the secrets in addresses."""
