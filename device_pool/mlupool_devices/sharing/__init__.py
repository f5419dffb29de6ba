"""How tenants share the devices: quotas, the count of what each uses, and turns by weight."""
