apiVersion: v2
name: lockstride-relay
description: An Agones fleet of Lockstride relays
type: application
version: 0.1.0
appVersion: "0.1.0"
