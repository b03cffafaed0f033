"""Tokens for Amazon MSK, made by AWS's own signer from the usual AWS credentials."""

import importlib.util
import os
from collections.abc import Mapping
from functools import partial

from kafka_headroom.kafka.auth import jaas
from kafka_headroom.kafka.auth.properties import Properties
from kafka_headroom.kafka.auth.tokens import Token, TokenCache, TokenError

_OPTIONS = ("awsProfileName", "awsRoleArn", "awsRoleSessionName", "awsStsRegion")


def iam_tokens(properties: Properties, login: jaas.Jaas) -> TokenCache:
    login.allow_only(properties, _OPTIONS)
    if "awsProfileName" in login.options and "awsRoleArn" in login.options:
        raise properties.error(jaas.KEY, "give awsProfileName or awsRoleArn; a profile can name the role itself")
    if importlib.util.find_spec("aws_msk_iam_sasl_signer") is None:
        raise properties.error("sasl.mechanism", "MSK IAM needs AWS's signer; install kafka-headroom[msk]")
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or login.options.get("awsStsRegion")
    if not region:
        raise properties.error("sasl.mechanism", "MSK IAM needs the cluster's region; set AWS_REGION")
    return TokenCache(partial(_sign, region, login.options), {})


def _sign(region: str, options: Mapping[str, str]) -> Token:
    from aws_msk_iam_sasl_signer import MSKAuthTokenProvider

    try:
        if role := options.get("awsRoleArn"):
            session = options.get("awsRoleSessionName", "kafka-headroom")
            value, expires_ms = MSKAuthTokenProvider.generate_auth_token_from_role_arn(region, role, session)
        elif profile := options.get("awsProfileName"):
            value, expires_ms = MSKAuthTokenProvider.generate_auth_token_from_profile(region, profile)
        else:
            value, expires_ms = MSKAuthTokenProvider.generate_auth_token(region)
    except AttributeError:  # how the signer fails when botocore finds nothing
        raise TokenError("found no AWS credentials for MSK IAM; attach a role, or set AWS_PROFILE or keys") from None
    except Exception as error:  # botocore's messages can quote a credentials file or a credential process
        cause = type(error).__name__
        raise TokenError(f"cannot sign for MSK IAM ({cause}); try `aws sts get-caller-identity`") from None
    return Token(value, expires_ms / 1000)
