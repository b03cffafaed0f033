"""Terraform: parsing, evaluation, and the resources that are topics."""
