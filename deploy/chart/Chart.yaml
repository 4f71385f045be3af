apiVersion: v2
name: outlay
description: A self-hosted gateway that AI agents must pass to spend money through PayPal
type: application
version: 3.0.0
appVersion: 3.0.0
kubeVersion: '>=1.27.0-0'
